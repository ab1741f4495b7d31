"""A visit's share of its crawl's requests. They are reserved before they are spent, so no crash can overspend."""

from sqlalchemy import Connection, text

from geosearch.store.database import Database

_RESERVE = text("""
    WITH share AS (
        SELECT least(budget_left, :wanted) AS granted FROM crawls
        WHERE id = :crawl AND state = 'running' FOR NO KEY UPDATE
    )
    UPDATE crawls SET budget_left = budget_left - granted FROM share WHERE id = :crawl RETURNING granted
""")
_SETTLE = text("UPDATE crawls SET budget_left = budget_left + :unspent, requests = requests + :spent WHERE id = :crawl")


class OutOfBudget(Exception):
    """The crawl has no request left to give, or has been stopped."""


class Allowance:
    def __init__(self, database: Database, crawl_id: int) -> None:
        self._database = database
        self._crawl_id = crawl_id
        self._unspent = 0
        self._spent = 0

    def reserve(self, connection: Connection, wanted: int) -> None:
        self._unspent += connection.scalar(_RESERVE, {"crawl": self._crawl_id, "wanted": wanted}) or 0

    async def spend(self) -> None:
        if not self._unspent:
            await self._database.run(self.reserve, 1)
        if not self._unspent:
            raise OutOfBudget
        self._unspent -= 1
        self._spent += 1

    def settle(self, connection: Connection) -> None:
        """Count what was spent, and give back the rest."""
        connection.execute(_SETTLE, {"crawl": self._crawl_id, "unspent": self._unspent, "spent": self._spent})
        self._unspent = self._spent = 0
