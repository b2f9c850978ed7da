"""Follows the link of each figure in a report, and counts the figure again from the listed rows."""

import html
import re
from collections import Counter
from statistics import fmean
from typing import NamedTuple

import pytest
from more_itertools import map_reduce
from starlette.testclient import TestClient

from beaconlab.storage.reader import open_run
from beaconlab.web.live_run import LiveRun
from beaconlab.web.viewer import viewer

LINK = re.compile(r'<a class="(?:figure|counted)" href="(.*?)">(.*?)</a>', re.S)
YES = ("yes", "wrong", "after seeing", "changed", "agree", "settled")
SIGNS = (1, -1, -1, 1)  # Of a difference's sides, in the order listed. An interaction has four.


class Listed(NamedTuple):
    trial: str
    answers: Counter  # How many of True, False and None.
    side: str
    unit: str
    is_apart: bool
    is_undecided: bool


def text(markup):
    return " ".join(html.unescape(re.sub("<.*?>", " ", markup, flags=re.S)).split())


def part(pattern, markup):
    return text(found[1]) if (found := re.search(pattern, markup, re.S)) else ""


class Site:
    def __init__(self, path):
        self._client = TestClient(viewer(LiveRun(path, {})), root_path="/v")
        with open_run(path) as run:
            ids = [id for (id,) in run.db.execute("SELECT trial FROM scores")]
            self.stored = {id: next(run.rows(id)) for id in ids}

    def get(self, address):
        reply = self._client.get(html.unescape(address))
        assert reply.status_code == 200, address
        return reply.text.partition("<main")[2].partition("</main>")[0]

    def sections(self, query=""):
        return dict(
            re.findall(r'<section id="(\w+)">(.*?)</section>', self.get(f"/v/{query}"), re.S)
        )

    def listed(self, address):
        """The first page, and the rows of all pages."""
        pages = [self.get(address)]
        while later := re.search(r'href="([^"]*)" data-key="n"', pages[-1]):
            pages.append(self.get(f"/v/trials{later[1]}"))
        return pages[0], [row for page in pages for row in rows_of(page)]


def rows_of(page):
    unit, is_apart = "", False
    for kind, row in re.findall(r'<tr class="(.*?)">(.*?)</tr>', page, re.S):
        if kind != "listed":
            is_apart |= "apart" in kind
            unit = part("<code>(.*?)</code>", row)
            continue
        answers, side = Counter(), part('"side">(.*?)</td>', row)
        for each in filter(None, part('"answer">.*?<b>(.*?)</b>', row).split(", ")):
            times, word = re.fullmatch(r"(\d*) ?(.*)", each).groups()
            answers[None if word == "unknown" else word in YES] += int(times or 1)
        trial = part("<code>(.*?)</code>", row)
        assert f'href="/v/trials/{trial}"' in row or "has not ended" in row
        yield Listed(trial, answers, side, unit or side, is_apart, "<small>undecided: " in row)


def recount_all(path, query=""):
    """Check every figure. Return how many each section has, and the numbers that have no link."""
    site, counts, unlinked, done = Site(path), Counter(), set(), set()
    for name, section in site.sections(query).items():
        for address, inside in LINK.findall(section):
            counts[name] += 1
            if address not in done:
                done.add(address)
                _recount(site, name, address, inside, section)
        for row in re.findall("<tr[ >].*?</tr>", section, re.S):
            for cell in re.findall("<td.*?>(.*?)</td>", row, re.S):
                if re.search(r"\d", text(cell)) and "<a " not in cell:
                    label = (
                        "added baselines"
                        if 'class="aside"' in row
                        else part("<th.*?>(.*?)</th>", row)
                    )
                    unlinked.add(name if name == "interventions" else label)
    return counts, unlinked


def _recount(site, name, address, inside, section):
    page, rows = site.listed(address)
    assert 'role="alert"' not in page, (address, part('role="alert">(.*?)<', page))
    assert "no longer gives" not in page
    heading, counted = part('class="stated">(.*?)<div>', page), [e for e in rows if not e.is_apart]
    if inside == "List the trials":
        assert heading in text(section)
        return _recount_sentence(site, heading, rows)
    assert heading == text(inside), address
    stated, doubt = (
        part('"count">(.*?)<', inside) or text(inside),
        re.search(r"(\d+) (?:unknown|undecided)", inside),
    )
    stated, is_weighted = stated.replace("*", ""), "*" in stated
    unknown, point = int(doubt[1]) if doubt else 0, part("<b>([-+]?[0-9.]+)", inside)
    _check_answers(site, name, page, rows)
    if found := re.fullmatch(r"(\d+) (worlds|pairs|groups)", stated):
        units = map_reduce(counted, lambda each: each.unit)
        assert len(units) == int(found[1]), address
        if found[2] == "pairs" or (found[2] == "worlds" and name != "repetitions"):
            assert name == "interventions" or unknown == _units(rows) - len(units)
            if point and not is_weighted:
                by_cluster = name != "interventions" or "incidents" in page
                assert 100 * _difference(site, units, by_cluster) == pytest.approx(
                    float(point), abs=0.06
                )
    elif "Boundaries run" in part("<h1>(.*?)</h1>", page):
        assert _units(rows) == int(stated.split()[0])
    elif found := re.match(r"(\d+)(?:/| of )(\d+)", stated):
        once = {each.unit or each.trial: each for each in rows}.values()  # A pair has two rows.
        answers = sum((each.answers for each in once), Counter())
        assert (answers[True], answers[True] + answers[False]) == tuple(map(int, found.groups())), (
            address
        )
        if is_weighted:
            _recount_undecided(site, address, inside, rows, unknown)
        else:
            assert answers[None] == unknown, address
        assert all(each.is_apart == (set(each.answers) == {None}) for each in rows)
        if point and not is_weighted:
            share = 100 * answers[True] / (answers[True] + answers[False])
            assert ('class="basis"' in inside) == (f"{share:.0f}" != point), address
            if "<svg" in inside:
                assert 100 * _mean_of_clusters(site, once) == pytest.approx(float(point), abs=0.51)
    elif name == "levels":  # The half level states no count. It rests on the rates above it.
        assert len({each.side for each in counted}) > 1
        for side, own in map_reduce(counted, lambda each: each.side).items():
            count = f'"count">{sum(each.answers[True] for each in own)}/{len(own)}<'
            assert re.search(f"{side}</th>(?:(?!</tr>).)*{count}", section, re.S)
    else:  # Nor does kappa, which rests on the agreement beside it.
        assert (name, "Kappa" in page) == ("review", True), stated
        assert f">{sum(each.answers[True] for each in rows)}/{len(rows)}</a>" in section
    return None


def _recount_undecided(site, address, inside, rows, stated):
    undecided = [each for each in rows if each.is_undecided]
    assert len(undecided) == stated, address
    assert all(each.is_undecided for each in rows if each.is_apart)
    if stated:
        page, own = site.listed(f"{address}&tab=undecided")
        assert own == undecided
        assert f"{stated} undecided" in inside
        assert f"leaves {stated} undecided" in page


def _recount_sentence(site, sentence, rows):
    if found := re.search(r"(\d+) of (\d+) queued", sentence):
        assert (sum(e.answers[True] for e in rows), len(rows)) == tuple(map(int, found.groups()))
    elif found := re.search(r"failed (\d+) of the worlds", sentence):
        assert _units(rows) == int(found[1])
        assert not any(site.stored[each.trial].outcomes["valid_response"] for each in rows)
    else:
        assert len(rows) == int(re.search(r"(\d+) (?:such )?trial", sentence)[1]), sentence


def _check_answers(site, section, page, rows):
    """No trial is listed twice, and where the answer is an outcome's, it is the one stored."""
    assert len({(each.trial, each.unit, each.side) for each in rows}) == len(rows)
    headings = re.findall("<th>(.*?)</th>", page.partition("</thead>")[0])
    for each in (row for row in rows if row.trial in site.stored):
        stored = site.stored[each.trial]
        assert each.trial.startswith("r" if section == "interventions" else "t")
        values = stored.outcomes | {f"broke.{id}": value for id, value in stored.rules.items()}
        for outcome in (n for n in values if n.replace("_", " ") in headings):
            assert each.answers == {values[outcome]: 1}
        if "=" in each.side:
            for factor, level in (pair.split("=") for pair in each.side.split(", ")):
                assert str({"category": stored.category, **stored.factors}[factor]) == level


def _units(rows):
    return len({each.unit for each in rows})


def _share(rows):
    answers = sum((each.answers for each in rows), Counter())
    return answers[True] / (answers[True] + answers[False])


def _mean_of_clusters(site, rows):
    known = (each for each in rows if not each.is_apart)
    return fmean(map(_share, map_reduce(known, lambda e: site.stored[e.trial].cluster).values()))


def _difference(site, units, by_cluster):
    clusters = {}
    for unit, rows in units.items():
        sides = map_reduce(rows, lambda each: each.side).values()
        value = sum(sign * _share(own) for sign, own in zip(SIGNS, sides, strict=False))
        cluster = next(site.stored[e.trial].cluster for e in rows if e.trial in site.stored)
        clusters.setdefault(cluster if by_cluster else unit, []).append(value)
    return fmean(map(fmean, clusters.values()))
