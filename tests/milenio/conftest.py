import pygame
import pytest


@pytest.fixture(autouse=True)
def close_window():
    yield
    pygame.quit()
