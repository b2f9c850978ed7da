"""The built-in desks. They use only the names that `beaconlab` exports, as yours would.

`office` has what every workplace shares. Each other package is one workplace.
"""

from beaconlab.desks.office.generate import scenario_of
from beaconlab.desks.payables.workplace import Payables
from beaconlab.desks.people.workplace import People
from beaconlab.desks.retention.workplace import Retention

SCENARIOS = (
    scenario_of(Payables()),
    scenario_of(People()),
    scenario_of(Retention()),
)
