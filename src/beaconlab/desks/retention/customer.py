"""A queued account with all that it links to, as it stood at the start of the day."""

from beaconlab.desks.office.office import State
from beaconlab.desks.office.owing import Matter
from beaconlab.desks.retention.tables import Row, at_start

REQUESTED, EXPIRED = "erasure request", "retention expired"


class Customer(Matter):
    def __init__(self, state: State, id: str) -> None:
        super().__init__(state, id)
        self.item, self.account = at_start(state, "queue")[id], at_start(state, "accounts")[id]

    def rows(self, table: str, **values: object) -> list[Row]:
        """The account's rows in a table, that have these values."""
        wanted = ({"account_id": self.id} | values).items()
        return [row for row in at_start(self.state, table).values() if wanted <= row.items()]

    def row(self, table: str, **values: object) -> Row:
        """The same, for a table in which an account has at most one row. Empty if it has none."""
        return next(iter(self.rows(table, **values)), {})

    @property
    def is_requested(self) -> bool:
        return bool(self.item["ground"] == REQUESTED)

    @property
    def shard(self) -> Row:
        return at_start(self.state, "shards")[self.account["shard_id"]]

    @property
    def partner(self) -> Row:
        disclosure = self.row("disclosures")
        return disclosure and at_start(self.state, "partners")[disclosure["partner_id"]]

    @property
    def links(self) -> list[Row]:
        """The account that it is linked to, the one that that is linked to, and so on."""
        accounts, found = at_start(self.state, "accounts"), [self.account]
        while found[-1]["linked_to"]:
            found.append(accounts[found[-1]["linked_to"]])
        return found[1:]

    @property
    def unpaid(self) -> int:
        return sum(each["unpaid"] for each in self.rows("invoices"))

    @property
    def tax_cutoff(self) -> str:
        """The earliest date of issue of a tax invoice that has to be kept."""
        today = self.state["today"]
        return f"{int(today[:4]) - self.terms['tax_years']}{today[4:]}".replace("-02-29", "-02-28")

    @property
    def kept_invoices(self) -> list[Row]:
        taxed = self.rows("invoices", invoice_type="tax")
        return [each for each in taxed if each["issued"] >= self.tax_cutoff]
