"""All that has been learnt, and the judgements that follow from it. It is kept in the database, for every worker."""

import io
import json
import math
from collections.abc import Sequence
from dataclasses import asdict, dataclass, field
from typing import Self

import numpy as np
from sqlalchemy import Connection, func, select
from sqlalchemy.dialects.postgresql import insert

from geosearch.robot.entries import Entry, Role
from geosearch.robot.focus.discriminators import Batch, Discriminator, Sample
from geosearch.robot.focus.linear import Linear
from geosearch.robot.focus.recurrent import Recurrent
from geosearch.robot.focus.terms import Terms, link_terms
from geosearch.robot.focus.topics import TopicTree
from geosearch.store.tables.crawling import knowledge

DISCRIMINATORS: dict[str, type[Discriminator]] = {"linear": Linear, "recurrent": Recurrent}

_PAGE_INPUTS = 12
# What a link is worth for a word that has never been tried. It is how the first service in a new language is found.
_CURIOSITY = 0.2


@dataclass
class Knowledge:
    discriminator: Discriminator
    topics: TopicTree = field(default_factory=TopicTree)
    # How often a link with each term has been followed.
    tried: dict[str, float] = field(default_factory=dict)

    def page_relevance(self, terms: Terms) -> float:
        """The tree says what a page is about. The discriminator can raise that, if such pages have led somewhere."""
        by_topic = self.topics.relevance(terms)
        if not 0.02 < by_topic < 0.8:
            return by_topic
        return max(by_topic, float(self.discriminator.predict(Batch.of([self.page_sample(terms, by_topic)]))[0]))

    def link_relevance(self, links: Sequence[Entry]) -> list[float]:
        terms = [link_terms(link.label, link.url) for link in links]
        chances = self.discriminator.predict(Batch.of(list(map(self.link_sample, links, terms))))
        return [chance + self._curiosity(each) for chance, each in zip(chances.tolist(), terms, strict=True)]

    def page_sample(self, terms: Terms, relevance: float) -> Sample:
        weighted = sorted((frequency * self.topics.weights(term)[0], term) for term, frequency in terms.items())
        best = weighted[-_PAGE_INPUTS:]
        length = math.hypot(*(weight for weight, _ in best)) or 1
        return Sample({"#page": 1} | {f"page {term}": weight / length for weight, term in best}, 3 * relevance - 4)

    def link_sample(self, link: Entry, terms: Terms) -> Sample:
        if link.role == Role.GUESS:
            return Sample(
                {f"#guess {link.ask} {link.site_depth > 1} {' '.join(terms)}": 2}, -2.5 if link.site_depth > 1 else -3.5
            )
        depth, context = min(link.site_depth, 2), round(link.context * 2)
        inputs, on_topic = {}, 0.0
        for term, position in terms.items():
            rarity, strength = self.topics.weights(term)
            # What "next" or "news" is worth depends on where it stands, and on whether it leads to another site.
            inputs[term if strength > 0.1 else f"{term} {context} {depth == 0}"] = position * (0.5 + rarity / 2)
            on_topic = max(on_topic, position * strength)
        inputs[f"#place {depth} {context} {round(on_topic * 3)}"] = 1
        return Sample(inputs, -7 + 3 * on_topic + 3 * link.context + (4.5, 3.5, 0)[depth] * (1 - link.context))

    def note_tried(self, link: Entry) -> None:
        """Count a link at once, so that curiosity moves on before the next lesson counts it for everyone."""
        for term in link_terms(link.label, link.url):
            self.tried[term] = self.tried.get(term, 0) + 0.5

    def _curiosity(self, terms: Terms) -> float:
        least_tried = min((self.tried.get(term, 0) for term, position in terms.items() if position == 1), default=20)
        return float(_CURIOSITY * 0.5**least_tried)

    def save(self, connection: Connection, name: str) -> None:
        packed = io.BytesIO()
        words = json.dumps({"topics": asdict(self.topics), "tried": self.tried}).encode()
        np.savez(packed, allow_pickle=False, words=np.frombuffer(words, np.uint8), **self.discriminator.parameters)
        row = {"data": packed.getvalue(), "learnt_at": func.clock_timestamp()}
        connection.execute(insert(knowledge).values(name=name, **row).on_conflict_do_update(None, ["name"], set_=row))

    @classmethod
    def load(cls, connection: Connection, name: str) -> Self:
        data = connection.scalar(select(knowledge.c.data).where(knowledge.c.name == name))
        if data is None:
            return cls(DISCRIMINATORS[name]())
        parameters = dict(np.load(io.BytesIO(data)))
        words = json.loads(parameters.pop("words").tobytes())
        return cls(DISCRIMINATORS[name](parameters), TopicTree(**words["topics"]), words["tried"])
