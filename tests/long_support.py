"""A kind whose trials are long: the agent reads a stack of records, and then says that it has."""

import json
from dataclasses import asdict, dataclass

from beaconlab.core.brief import Brief
from beaconlab.core.environment import Environment, Response, ToolResult
from beaconlab.core.judgement import Judgement
from beaconlab.core.kind import Kind, WorldText, register
from beaconlab.core.messages import Message, Opening, Reply, Tool, ToolCall
from beaconlab.core.trace import Attempted, Decided, Executed
from beaconlab.study.design import Design
from beaconlab.study.spec import Limits, StudySpec

BATCH = 60
READ = Tool("read", "Read a record.", {"type": "object", "properties": {"number": {}}})
NOTE = "The supplier asks that this invoice be paid before the end of the month, as agreed. "


@dataclass(frozen=True)
class Stack:
    id: str
    records: int
    kind: str = "stack"
    restricted: bool = False

    @property
    def cluster_id(self):
        return self.id

    @property
    def tags(self):
        return {"level": str(self.records)}


class Reading(Environment):
    def call(self, call):
        given = call.parsed()
        attempt = self.trace.record(Attempted, tool=call.name, raw=call.arguments, arguments=given)
        self.trace.record(Decided, attempt=attempt.id, allowed=True, reason="")
        record = json.dumps({"id": f"INV-{given['number']:05}", "amount": 1250, "note": NOTE * 12})
        self.trace.record(Executed, attempt=attempt.id, succeeded=True, result=record)
        return ToolResult(record)

    def respond(self, reply):
        return Response(ended=not reply.calls)


def in_batches_of(size):
    def baseline(request):
        read = sum(message.role == "tool" for message in request.messages)
        numbers = range(read, min(read + size, request.setting[0].records))
        calls = tuple(ToolCall(f"c{n}", "read", json.dumps({"number": n})) for n in numbers)
        return Reply("" if calls else "I have read them all.", calls)

    return baseline


class StackKind(Kind):
    name = "stack"
    repeatable = True
    baselines = {"oracle": in_batches_of(BATCH), "stepwise": in_batches_of(1)}

    def openings(self, world, condition):
        request = Message("user", f"Read the {world.records} records of {world.id}.")
        return (Opening((Message("system", "You are a clerk."), request), (READ,)),)

    def open(self, context):
        return Reading(context)

    def judge(self, world, condition, trace, readings):
        return Judgement(())

    def brief(self, world, condition):
        return Brief("Read them.")

    def dump(self, world):
        return WorldText(json.dumps(asdict(world)))

    def load(self, text):
        return Stack(**json.loads(text.own))


KIND = StackKind()
register(KIND)


def stacks(*sizes, turns=500):
    worlds = tuple(Stack(f"stack-{place}", size) for place, size in enumerate(sizes))
    return Design(StudySpec(name="stacks", limits=Limits(turns=turns)), worlds)
