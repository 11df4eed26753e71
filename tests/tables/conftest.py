import pytest

from smvgen.errors import InputError, naming_flags
from smvgen.quoting import printable
from smvgen.tables import read_table


@pytest.fixture
def saved(tmp_path):
    def save(content, name="data.csv"):
        path = tmp_path / name
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save


@pytest.fixture
def read(saved):
    return lambda content, **options: read_table(saved(content), **options)


@pytest.fixture
def refusal(read):
    """The one-line message for a file that cannot be read."""

    def message(content, **options):
        with pytest.raises(InputError) as caught, naming_flags():
            read(content, **options)
        assert printable(str(caught.value)) == str(caught.value)
        return str(caught.value)

    return message
