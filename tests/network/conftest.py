import pytest
from lab import Lab, NearBox


@pytest.fixture(scope="session")
def shared_lab(tmp_path_factory):
    made = Lab(tmp_path_factory.mktemp("lab"))
    yield made
    made.close()


@pytest.fixture
def lab(shared_lab):
    shared_lab.reset()
    return shared_lab


@pytest.fixture
def near(lab, tmp_path):
    return NearBox(tmp_path, lab)
