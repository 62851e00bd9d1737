import pytest
from engine_rig import MAIN_ENGINES, Rig


@pytest.fixture
def rig_for(box):
    rigs = []

    def make(name, **options):
        rigs.append(Rig(box, name, **options))
        return rigs[-1]

    yield make
    for each in rigs:
        each.close()


@pytest.fixture(params=MAIN_ENGINES)
def rig(request, rig_for):
    return rig_for(request.param)
