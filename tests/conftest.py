from hypothesis import settings

pytest_plugins = ["tests.support.offline"]

settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=200)
settings.load_profile("seeded")
