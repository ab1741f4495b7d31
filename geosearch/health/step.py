"""Makes a checkup's next request, and decides what follows from the answer."""

from dataclasses import dataclass, field

from geosearch.health.checkup import Check, Checkup, Depth
from geosearch.health.sampling import choose_sample, fault_in_sample
from geosearch.manners import Elsewhere
from geosearch.net.bodies import Limits
from geosearch.net.failures import Failure, FetchError
from geosearch.net.fetcher import Admit, Fetcher, Response
from geosearch.ogc.addresses import normal_form, service_address
from geosearch.ogc.clues import Clue
from geosearch.ogc.opening import HEAD_BYTES
from geosearch.ogc.reader import begins_like_a_service
from geosearch.ogc.readings import Reading
from geosearch.ogc.records import ServiceType
from geosearch.probe import ask_through, read_response
from geosearch.settings import Settings
from geosearch.store.records import Health
from geosearch.text.secrets import redact

PAUSES_BEFORE_RETRY = (1, 2, 4)

_NO_ANSWER = (Failure.UNREACHABLE, Failure.TIMEOUT, Failure.BROKEN, Failure.SERVER_ERROR, Failure.BUSY)
_NOT_ASKED = (Failure.PRIVATE, Failure.FORBIDDEN, Failure.BLOCKED, Failure.TOO_LONG)
_VALIDATORS = {"etag": "If-None-Match", "last-modified": "If-Modified-Since"}
_TOO_MANY_REQUESTS = 429


class _Unread(Exception):
    """The answer will do, although it is no whole document: that is unchanged, or too long, or not wanted."""


@dataclass
class Step:
    checkup: Checkup
    fetcher: Fetcher
    settings: Settings
    admit: Admit
    # What comes of it. The pause is the seconds to wait before the next step.
    reading: Reading | None = None
    pause: float = 0
    answers: list[Response] = field(default_factory=list)
    error: FetchError | None = None

    async def take(self) -> None:
        try:
            await (self._sample() if self.checkup.sampling else self._capabilities())
        except Elsewhere as redirect:
            self._follow(redirect.url)
        except FetchError as error:
            self._fail(error)

    async def _capabilities(self) -> None:
        checkup, url = self.checkup, self.checkup.queue[0]
        try:
            reading = await (self._ask(url, checkup.type) if checkup.type else self._look(url))
        except _Unread as unread:
            return self._answered(str(unread) or None)
        except FetchError:
            self._note_answer()
            raise
        checkup.from_ogc_server = reading.from_ogc_server
        if reading.service and checkup.type in (None, reading.type):
            self.reading, checkup.type, checkup.read_whole = reading, reading.type, True
            headers = self.answers[-1].headers
            checkup.validators = {ask: headers[name] for name, ask in _VALIDATORS.items() if name in headers}
            choose_sample(checkup.notes, reading.service, reading.url)
        elif checkup.type or reading.from_ogc_server:
            status = self._note_answer().status or 0
            other = f"a {reading.type} answers" if reading.service else reading.reason
            message = f"{other}" if reading.from_ogc_server and not reading.service else f"no {checkup.type}: {other}"
            if status >= 500:
                raise FetchError(Failure.SERVER_ERROR, f"HTTP {status}: {message}")
            return checkup.conclude(Health.BROKEN, message)
        return self._answered()

    async def _ask(self, url: str, type: ServiceType) -> Reading:
        checkup, whole = self.checkup, self.fetcher.document_limits._replace(truncate=True)
        # Without an earlier document there is no layer to ask for, and an OGC API's layers are not in its first answer.
        depth = Depth.WHOLE if checkup.notes.samples is None or type == ServiceType.OGCAPI else checkup.depth
        limits = _start_of(whole) if depth == Depth.START else whole

        async def fetch(url: str) -> Response:
            response = await self._get(url, limits, checkup.validators if depth == Depth.IF_CHANGED else {})
            if response.status == 304:
                checkup.read_whole = True
                raise _Unread
            if len(response.body) > limits.size and response.status == 200 and begins_like_a_service(response.body):
                raise _Unread(whole.too_large() if limits is whole else "")
            return response

        return await ask_through(fetch, Clue(url, type), url)

    async def _look(self, url: str) -> Reading:
        limits = _start_of(self.fetcher.page_limits)
        response = await self._get(url, limits)
        reading = await read_response(response)
        if reading.is_ogc_api or (len(response.body) > limits.size and begins_like_a_service(response.body)):
            whole = self.fetcher.document_limits._replace(truncate=True)
            return await ask_through(lambda url: self._get(url, whole), Clue(url, ServiceType.OGCAPI), url)
        return reading

    async def _sample(self) -> None:
        checkup = self.checkup
        if not checkup.redirects:
            checkup.check.sample_request = redact(checkup.queue[0])
        limits = _start_of(self.fetcher.page_limits)._replace(with_media=True)
        if fault := fault_in_sample(await self._get(checkup.queue[0], limits), checkup):
            raise fault
        checkup.conclude(checkup.check.health, checkup.check.message)

    async def _get(self, url: str, limits: Limits, headers: dict[str, str] | None = None) -> Response:
        return await self.fetcher.get(url, limits, self.admit, headers=headers, observe=self._observe)

    def _observe(self, response: Response) -> None:
        self.answers.append(response)
        self.checkup.connected = True
        if response.is_redirect and not self.checkup.sampling:
            self.checkup.moved_for_good &= response.status in (301, 308)

    def _note_answer(self) -> Check:
        """Record the answer to the capabilities request. An OGC API's later pages are no part of that."""
        answers = [answer for answer in self.answers if not answer.is_redirect] or self.answers
        check = self.checkup.check
        check.status = check.milliseconds = None
        if answers:
            answer = answers[0 if self.checkup.type == ServiceType.OGCAPI else -1]
            check.status, check.milliseconds = answer.status, round(1000 * answer.seconds_to_first_byte)
            check.request = redact(answer.url)
        return check

    def _answered(self, message: str | None = None) -> None:
        checkup, check = self.checkup, self._note_answer()
        check.health = Health.SLOW if (check.milliseconds or 0) > self.settings.slow_ms else Health.FAST
        check.message = message
        checkup.notes.redirected_to = _other_address(checkup.type, redact(checkup.url), check.request)
        checkup.queue, checkup.sampling = list(checkup.notes.samples or ()), True
        checkup.retries = checkup.redirects = 0
        if checkup.done:
            checkup.conclude(check.health, message)

    def _follow(self, url: str) -> None:
        checkup, most = self.checkup, self.settings.max_redirects
        checkup.queue[0] = url
        checkup.redirects += 1
        if checkup.redirects > most:
            self._fail(FetchError(Failure.REDIRECT, f"more than {most} redirects (GEOSEARCH_MAX_REDIRECTS)"))

    def _fail(self, error: FetchError) -> None:
        checkup, failure, self.error = self.checkup, error.failure, error
        status = self.answers[-1].status if self.answers else None
        if failure not in _NOT_ASKED and failure != Failure.BUSY:
            checkup.connected = checkup.connected or failure != Failure.UNREACHABLE
        # Being told to come back later says nothing of the service.
        put_off = failure == Failure.BUSY and status in (None, _TOO_MANY_REQUESTS)
        if len(checkup.queue) > 1:
            checkup.queue, checkup.redirects = checkup.queue[1:], 0
        elif failure in _NO_ANSWER and checkup.retries < len(PAUSES_BEFORE_RETRY):
            self.pause = PAUSES_BEFORE_RETRY[checkup.retries]
            checkup.retries += 1
            if not checkup.sampling and not put_off:
                checkup.check.health, checkup.check.message = Health.DEAD, str(error)
        elif put_off or (failure in _NOT_ASKED and (checkup.sampling or not (status or checkup.redirects))):
            checkup.forbidden = failure == Failure.FORBIDDEN and not checkup.sampling
            checkup.abandon(f"no sample: {error}" if checkup.sampling else str(error))
        elif checkup.sampling and not checkup.read_whole and checkup.depth == Depth.START:
            self._start_again()
        else:
            checkup.conclude(*self._verdict(error))

    def _start_again(self) -> None:
        """The sample's layer may merely be gone, which only the whole document can tell."""
        checkup = self.checkup
        checkup.queue, checkup.depth, checkup.sampling = [checkup.url], Depth.WHOLE, False
        checkup.retries = checkup.redirects = 0

    def _verdict(self, error: FetchError) -> tuple[Health, str]:
        checkup, failure = self.checkup, error.failure
        message = str(error)
        if checkup.sampling:
            message = f"the capabilities answer, but the layer {checkup.notes.layer} does not: {error}"
        elif failure in _NOT_ASKED:
            message = f"it redirects to where we may not follow: {error}"
        if failure == Failure.RESTRICTED:
            return Health.RESTRICTED, message
        return Health.DEAD if failure in _NO_ANSWER and not checkup.sampling else Health.BROKEN, message


def _start_of(limits: Limits) -> Limits:
    return limits._replace(megabytes=HEAD_BYTES / 2**20, truncate=True)


def _other_address(type: ServiceType | None, asked: str, answered: str) -> str | None:
    if not type:
        return answered if answered != asked else None
    return service_address(type, answered) if normal_form(type, answered) != normal_form(type, asked) else None
