import pytest
from card_holder import holding
from web_page import serving


@pytest.fixture
def web(box):
    with serving(box) as served:
        yield served


@pytest.fixture
def holder(box):
    with holding(box.project) as made:
        yield made
