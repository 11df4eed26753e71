"""python -m models.refresh: writes the example models again. A test keeps them current."""

from pathlib import Path

from smvgen.cli import main

COMMANDS = {
    "kmeans": "render examples/iris.csv -k 3",
    "kmeans-paper-encoding": "render examples/iris.csv -k 3 --encoding paper",
    "kmeans-restarts": "render examples/shops.csv -k 4 --set init=random --restarts 3",
    "dbscan": "render examples/shops.csv -a dbscan",
    "birch": "render examples/shops.csv -a birch -k 4",
    "som": "render examples/shops.csv -a som -k 4",
    "fcm": "render examples/iris.csv -a fcm -k 3",
    "graph-reassigning": "graph -k 2",
    "graph-growing": "graph -k 2 --kind growing",
}


def write_models(folder):
    for name, command in COMMANDS.items():
        if status := main([*command.split(), "--out", str(Path(folder, f"{name}.smv"))]):
            raise SystemExit(status)


if __name__ == "__main__":
    write_models(Path(__file__).parent)
