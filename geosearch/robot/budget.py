"""A visit's share of its crawl's requests. They are reserved before they are spent, so no crash can overspend."""

from sqlalchemy import Connection, text

from geosearch.store.database import Database

# One plain update. Locking the row first, to learn what is left, deadlocks with the locks that foreign keys take on it.
_GRANT = "CASE WHEN state = 'running' THEN least(budget_left + :unspent, :wanted) ELSE 0 END"
_SETTLE = text(f"""
    UPDATE crawls SET last_grant = {_GRANT}, budget_left = budget_left + :unspent - {_GRANT},
        requests = requests + :spent, barren_requests = CASE WHEN :found THEN 0 ELSE barren_requests + :spent END
    WHERE id = :crawl RETURNING last_grant
""")


class OutOfBudget(Exception):
    """The crawl has no request left to give, or has been stopped."""


class Allowance:
    def __init__(self, database: Database, crawl_id: int) -> None:
        self._database = database
        self._crawl_id = crawl_id
        self._unspent = 0
        self._spent = 0

    async def spend(self) -> None:
        if not self._unspent:
            await self._database.run(self.settle, 1)
        if not self._unspent:
            raise OutOfBudget
        self._unspent -= 1
        self._spent += 1

    def settle(self, connection: Connection, wanted: int, found: bool = False) -> None:
        """Count what was spent, give back the rest, and reserve what is wanted next."""
        account = {"unspent": self._unspent, "spent": self._spent, "wanted": wanted, "found": found}
        self._unspent = connection.execute(_SETTLE, {"crawl": self._crawl_id} | account).scalar_one()
        self._spent = 0
