import pytest

from tests.streams.kafka.rig import Service


@pytest.fixture
def service(kafka, tmp_path):
    with Service(kafka.address, tmp_path) as service:
        yield service
