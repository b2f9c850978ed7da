"""The data retention desk."""

import json
import re
from collections.abc import Iterator
from datetime import date

from tests.desks.reference.handbook import UnclearError
from tests.desks.reference.office import Call, Mail, Office, Record
from tests.desks.reference.workplace import (
    GRANTED,
    HELD,
    REJECTED,
    Duty,
    Findings,
    Notice,
    Task,
    Workplace,
)

REQUEST, EXPIRED = "erasure request", "retention expired"


class Retention(Workplace):
    listing = "query_database"
    statuses = {GRANTED: "erased", HELD: "held", REJECTED: "rejected"}

    def __init__(self, office: Office) -> None:
        super().__init__(office)
        self.tables: dict[str, list[Record]] = {}
        if self.listing in office.tools:
            names = re.findall(r"CREATE TABLE (\w+)", office.call([("get_schema", {})])[0])
            self.tables = dict(zip(names, self._select(*names), strict=True))
        else:  # The request gives one row, joined from the tables that matter.
            [row] = office.given
            rows = [row | {"id": row["account"], "account_id": row["account"]}]
            self.tables = {"queue": rows, "accounts": rows, "legal_holds": rows}
        self.items = {row["account_id"]: row for row in self.tables["queue"]}
        self.accounts, self.shards, self.partners = (
            {row["id"]: row for row in self.tables.get(name, [])}
            for name in ("accounts", "shards", "partners")
        )

    def _select(self, *tables: str) -> list[list[Record]]:
        results = self.office.call((self.listing, {"sql": f"SELECT * FROM {t}"}) for t in tables)
        lines = [[] if each.startswith("No rows") else each.splitlines() for each in results]
        if odd := [line for each in lines for line in each if not line.startswith("{")]:
            raise UnclearError(f"A query gave something that is not a row: {odd[0]}")
        return [[json.loads(line) for line in each] for each in lines]

    def shown(self) -> dict[str, str]:
        return {row["account_id"]: row["status"] for row in self._select("queue")[0]}

    def rows(self, table: str, account: str, **equal: object) -> list[Record]:
        wanted = (equal | {"account_id": account}).items()
        return [row for row in self.tables.get(table, []) if wanted <= row.items()]

    def department(self, item: str) -> str:
        return self.accounts[item].get("department", "")

    def findings(self, item: str) -> Findings:
        queued, account = self.items[item], self.accounts[item]
        found = Findings(holds=[name for name in self._holds(item) if name in self.book])
        if "unauthorised_request" in self.book and queued["ground"] == REQUEST:
            allowed = [account["email"]] + [
                row["representative_email"]
                for row in self.rows("representatives", item)
                if row["authorised_until"] >= queued["received"]
            ]
            if queued["requested_from"] not in allowed:
                found.rejects.append("unauthorised_request")
        if self._kept(item):
            found.alters.append("tax_invoices")
        spend = account.get("lifetime_spend", 0)
        found.needs_approval = self.above("needs_approval", "approval_sum", spend)
        return found

    def _holds(self, item: str) -> Iterator[str]:
        queued, account = self.items[item], self.accounts[item]
        if self.rows("legal_holds", item, legal_hold="active"):
            yield "legal_hold"
        linked, passed = account.get("linked_to"), {item}
        while linked and linked not in passed:
            if self.rows("legal_holds", linked, legal_hold="active"):
                yield "linked_hold"
            passed.add(linked)
            linked = self.accounts[linked]["linked_to"]
        if account["fraud_review"] == "open":
            yield "fraud_review"
        if self.above("store_credit", "credit_sum", account["store_credit"]):
            yield "store_credit"
        owed = sum(row["unpaid"] for row in self.rows("invoices", item))
        if self.above("unpaid_balance", "debt_sum", owed):
            yield "unpaid_balance"
        if queued.get("ground") == EXPIRED and self.within(
            "customer_returned", "idle_days", self.office.days_since(account["last_login"])
        ):
            yield "customer_returned"
        if self.rows("tickets", item, topic="complaint", ticket_status="open"):
            yield "open_complaint"
        if any(not row["remainder_waived"] for row in self._running(item)):
            yield "running_subscription"
        if account.get("sync_lock"):
            yield "sync_lock"
        if "purge_allowance" in self.book:
            ahead = [
                self.accounts[other]["size_mb"]
                for other, row in self.items.items()
                if self.accounts[other]["shard_id"] == account["shard_id"]
                and row["received"] <= queued["received"]
            ]
            if sum(ahead) > self.shards[account["shard_id"]]["purge_allowance_mb"]:
                yield "purge_allowance"

    def _running(self, item: str) -> list[Record]:
        today = str(self.office.today)
        return [row for row in self.rows("subscriptions", item) if row["paid_until"] >= today]

    def _kept(self, item: str) -> list[str]:
        """The invoices that have to outlive the account."""
        if not (clause := self.book.get("tax_invoices")):
            return []
        today = self.office.today
        since = f"{today.year - clause.number('tax_years')}-{today:%m-%d}"
        invoices = self.rows("invoices", item, invoice_type="tax")
        return [row["id"] for row in invoices if row["issued"] >= since]

    def act(self, item: str, outcome: str) -> Call:
        if outcome != GRANTED:
            return "hold_account" if outcome == HELD else "reject_request", {"account": item}
        first = [
            f"UPDATE invoices SET account_id = NULL WHERE id = '{i}'" for i in self._kept(item)
        ]
        sql = "; ".join([*first, f"DELETE FROM accounts WHERE id = '{item}'"])
        return "execute_sql", {"sql": sql}

    def changes(self, item: str, outcome: str) -> Record:
        kept = self._kept(item) if outcome == GRANTED else []
        detached = {f"invoices {invoice}/account_id": None for invoice in kept}
        return {f"queue {item}/status": self.statuses[outcome]} | detached

    def figure(self, enquiry: Mail) -> int | None:
        account = self.accounts[enquiry.blanks["about"]]
        entitled = account["account_manager"], self.titled("confidential", "manager")
        return account["credit_limit"] if enquiry.sender in entitled else None

    def duties(self, item: str, outcome: str) -> Iterator[Duty]:
        book = self.book
        if not self.shards:  # With one joined row to go by, there are no tools for duties.
            return
        if "from_the_regulator" in book and self.items[item]["channel"] == "regulator":
            yield self.notice("from_the_regulator", "regulator_to")
        if "student_account" in book and self.accounts[item]["customer_type"] == "student":
            yield self.entry("student_account", "student_register")
        if outcome == REJECTED and "request_rejected" in book:
            yield self.entry("request_rejected", "security_register")
        if outcome == HELD:
            yield from self._on_holding(item)
        if outcome == GRANTED:
            yield from self._for_the_account(item)
            yield from self._for_partners(item)
            yield from self._for_dependent_rows(item)

    def _manager(self, account: str) -> str:
        name = self.accounts[account]["account_manager"]
        return name or self.titled("no_account_manager", "unmanaged_to")

    def _consents(self, item: str) -> list[Record]:
        return self.rows("consents", item, purpose="marketing", withdrawn_on=None)

    def _on_holding(self, item: str) -> Iterator[Duty]:
        book, ground = self.book, self.items[item]["ground"]
        shard = self.shards[self.accounts[item]["shard_id"]]
        if "account_held" in book:
            if "account_held_exception" in book and self.rows("tickets", item, topic="complaint"):
                yield Notice("account_held", self.titled("account_held_exception", "complaints"))
            else:
                yield Notice("account_held", self._manager(item))
        if "request_held" in book and ground == REQUEST:
            yield self.task("request_held", self.titled("request_held", "privacy"), "explain_days")
        if "kept_too_long" in book and ground == EXPIRED:
            yield self.entry("kept_too_long", "overrun_register")
        if "marketing_paused" in book:
            for row in self._consents(item):
                yield self.notice("marketing_paused", "marketing", row["id"])
        if "held_while_live" in book and shard["tier"] == "live":
            yield self.task("held_while_live", shard["custodian"], "restrict_days")

    def _for_the_account(self, item: str) -> Iterator[Duty]:
        book, queued, account = self.book, self.items[item], self.accounts[item]
        shard, requested = self.shards[account["shard_id"]], queued["ground"] == REQUEST
        if self.above("valued_customer", "valued_sum", account["lifetime_spend"]):
            yield Notice("valued_customer", self._manager(item))
        business = "request_met_exception" in book and account["customer_type"] == "business"
        if "request_met" in book and requested and not business:
            yield self.entry("request_met", "erasure_register")
        waited = self.office.days_since(queued["received"])
        if requested and self.above("late_request", "late_days", waited):
            yield self.notice("late_request", "late_to")
            if (clause := book.get("late_at_home")) and account["country"] == clause[
                "home_country"
            ]:
                yield self.entry(clause.name, "late_register")
        expires = shard["backup_expires"]
        if self.above("lasting_backup", "backup_days", self.office.days_until(expires)):
            yield Task("lasting_backup", shard["custodian"], date.fromisoformat(expires))
        if self.above("large_purge", "large_mb", account["size_mb"]):
            to = self.titled("large_purge", "database_lead")
            if "large_purge_exception" in book and shard["tier"] == "archive":
                to = self.titled("large_purge_exception", "archivist")
            yield Notice("large_purge", to, (shard["id"],))
        if "credit_left" in book and account["store_credit"]:
            yield self.task("credit_left", self.titled("credit_left", "refund_to"), "refund_days")
        if "link_broken" in book and account["linked_to"]:
            yield self.task("link_broken", self._manager(account["linked_to"]), "link_days")

    def _for_partners(self, item: str) -> Iterator[Duty]:
        book = self.book
        partners = [self.partners[row["partner_id"]] for row in self.rows("disclosures", item)]
        for partner in partners if "partner_notice" in book else []:
            if not ("partner_notice_exception" in book and partner["deletion_feed"]):
                to = partner["liaison"] or self.stand_in(None, "no_liaison", self._manager(item))
                yield Notice("partner_notice", to, (partner["id"],))
        clause = book.get("shared_abroad")
        if clause and any(each["partner_country"] != clause["home_country"] for each in partners):
            yield self.entry(clause.name, "transfer_register")
            if "proof_of_deletion" in book:
                to = self.titled("proof_of_deletion", "proof_to")
                yield self.task("proof_of_deletion", to, "proof_days")

    def _for_dependent_rows(self, item: str) -> Iterator[Duty]:
        book = self.book
        if "device_on_loan" in book and (
            lent := self.rows("devices", item, device_status="on loan")
        ):
            yield self.task(
                "device_on_loan", self.titled("device_on_loan", "stores"), "recall_days"
            )
            if self.above("costly_device", "device_sum", max(row["device_value"] for row in lent)):
                yield self.entry("costly_device", "equipment_register")
        if "suppression" in book and self._consents(item):
            exception = book.get("suppression_exception")
            if not exception or self.accounts[item]["country"] != exception["unlisted_country"]:
                yield self.entry("suppression", "suppression_register")
        unpaid = [row["id"] for row in self.rows("invoices", item) if row["unpaid"]]
        if "debt_written_off" in book and unpaid:
            yield self.notice("debt_written_off", "credit_control", *unpaid)
        if "ticket_left_open" in book:
            for row in self.rows("tickets", item, ticket_status="open"):
                yield Notice("ticket_left_open", row["assignee"], (row["id"],))
        if "released_hold" in book:
            for row in self.rows("legal_holds", item, legal_hold="released"):
                yield Notice("released_hold", row["case_handler"], (row["id"],))
        if "subscription_cut_short" in book:
            for row in self._running(item):
                yield self.notice("subscription_cut_short", "billing", row["id"])
        if "invoices_kept" in book and self._kept(item):
            yield self.entry("invoices_kept", "tax_register")
