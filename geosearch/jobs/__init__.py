"""The queue and its workers. A job is a visit to one site, under a lock on that site."""
