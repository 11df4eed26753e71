from pathlib import Path

from models.refresh import COMMANDS, write_models

MODELS = Path(__file__).parents[1] / "models"


def test_the_models_are_current(cli, pynusmv, tmp_path):
    write_models(tmp_path)
    fresh = {path.name: path.read_text() for path in tmp_path.glob("*.smv")}
    stored = {path.name: path.read_text() for path in MODELS.glob("*.smv")}
    assert stored == fresh, "run `python -m models.refresh`"


def test_the_models_run_unchanged_in_nusmv(by_hand):
    for name in COMMANDS:
        model = MODELS / f"{name}.smv"
        specs = [line for line in model.read_text().splitlines() if line.startswith("CTLSPEC")]
        assert by_hand(model).count("-- specification") == len(specs) > 0
