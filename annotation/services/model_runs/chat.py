"""One request to a chat endpoint, repeated while the endpoint is busy."""

import json
import os
import re
import time
from collections.abc import Callable, Mapping, Sequence
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import requests

from annotation.errors import Refused

MAX_TRIES = 6
MAX_WAIT_SECONDS = 900
_TIMEOUTS = (10, 600)  # seconds to connect, and to answer
_MAX_BODY_BYTES = 4_000_000
_MAX_KEPT_CHARACTERS = 20_000
_BUSY = (408, 409, 429)
_TOO_LONG = re.compile(r"context.(size|length|window)|too (long|large)", re.IGNORECASE)


class Reply(NamedTuple):
    text: str
    problem: str = ""
    served_by: str = ""
    tokens: int | None = None
    logprobs: Any = None


class Chat:
    """`pulse` is called during waits, and may end them by raising."""

    def __init__(
        self, url: str, key_variable: str, model: str, reply_tokens: int, pulse: Callable[[], None]
    ) -> None:
        self._url, self._key_variable, self._pulse = url, key_variable, pulse
        self._key = os.environ.get(key_variable, "").strip()
        if not re.fullmatch(r"[!-~]*", self._key):
            raise Refused(f"The key in {key_variable} holds a space or a character that no key has.")
        self._options: dict[str, Any] = {"model": model, "max_tokens": reply_tokens, "temperature": 0}
        self._options |= {"logprobs": True, "top_logprobs": 20}
        self._has_answered = False

    def ask(self, messages: Sequence[Mapping[str, str]]) -> Reply:
        """A fault of this one prompt is the reply's `problem`. One that every prompt would meet is raised."""
        tries = 0
        while True:
            status, headers, body = self._post({**self._options, "messages": messages})
            if status == 200:
                self._has_answered = True
                return self._read(body)
            if status in (401, 403):  # such replies tend to quote part of the key
                state = "the key in" if self._key else "a request with no key. Put one in"
                raise Refused(f"{self._url} refused {state} {self._key_variable} (status {status}).")
            said = f"status {status}: {self._kept(body)[:300]}" if status else body
            if status in (400, 413, 422):
                if self._give_up_option(body):
                    continue
                if self._has_answered or status == 413 or _TOO_LONG.search(body):
                    return Reply(self._kept(body), f"The endpoint refused this pair with status {status}.")
            is_busy = not status or status in _BUSY or status >= 500
            if not is_busy or "insufficient_quota" in body:
                raise Refused(f"{self._url} refused the request, with {said}")
            if (tries := tries + 1) == MAX_TRIES:
                raise Refused(f"{self._url} failed {tries} times, last with {said}. Run it again to go on.")
            asked = retry_after(headers)
            self._wait(2.0 ** (tries - 2) if asked is None else asked)

    def _post(self, body: dict[str, Any]) -> tuple[int, Mapping[str, str], str]:
        """The status is 0 if the connection failed. A redirect is not followed: no admin chose its target."""
        try:
            with requests.post(
                f"{self._url}/chat/completions",
                json=body,
                auth=self._sign,
                timeout=_TIMEOUTS,
                allow_redirects=False,
                stream=True,
            ) as response:
                data = b""
                for chunk in response.iter_content(2**16):
                    if len(data := data + chunk) > _MAX_BODY_BYTES:
                        break
                return response.status_code, response.headers, data.decode(errors="replace")
        except requests.ReadTimeout:  # the reply may yet be charged for, so it is not asked for again
            raise Refused(f"{self._url} gave no reply in {_TIMEOUTS[1]} s. Run it again to go on.") from None
        except requests.RequestException as error:
            return 0, {}, f"no connection ({type(error).__name__})"

    def _sign(self, request: requests.PreparedRequest) -> requests.PreparedRequest:
        if self._key:
            request.headers["Authorization"] = f"Bearer {self._key}"
        return request

    def _give_up_option(self, complaint: str) -> bool:
        """Some models refuse these options, and name the one that they mean."""
        before = set(self._options)
        if "max_completion_tokens" in complaint and "max_tokens" in before:
            self._options["max_completion_tokens"] = self._options.pop("max_tokens")
        elif "logprobs" in complaint and "logprobs" in before:
            del self._options["logprobs"], self._options["top_logprobs"]
        elif "temperature" in complaint:
            self._options.pop("temperature", None)
        return set(self._options) != before

    def _wait(self, seconds: float) -> None:
        if seconds > MAX_WAIT_SECONDS:
            raise Refused(f"{self._url} asks for a pause of {seconds / 60:,.0f} minutes. Run it again then.")
        end = time.monotonic() + seconds
        while (left := end - time.monotonic()) > 0:
            self._pulse()
            time.sleep(min(left, 0.5))

    def _read(self, body: str) -> Reply:
        try:
            answer = json.loads(body)
            choice = answer["choices"][0]
            text, tokens = choice["message"]["content"] or "", (answer.get("usage") or {}).get("total_tokens")
            is_cut = not text.strip() and choice.get("finish_reason") == "length"
            return Reply(
                self._kept(text),
                "The model used up its reply tokens before it answered. Allow more." if is_cut else "",
                self._kept(str(answer.get("model") or ""))[:300],
                tokens if isinstance(tokens, int) and 0 < tokens < 2**31 else None,
                (choice.get("logprobs") or {}).get("content"),
            )
        except (ValueError, LookupError, TypeError, AttributeError, RecursionError):
            return Reply(self._kept(body), "The reply is not a chat completion.")

    def _kept(self, text: str) -> str:
        """Text that is fit to store: without the key, or a character that a database refuses."""
        text = (
            text.replace(self._key, "[key]") if len(self._key) >= 8 else text
        )  # a shorter one is a stand-in
        return text[:_MAX_KEPT_CHARACTERS].replace("\0", "").encode(errors="replace").decode()


def retry_after(headers: Mapping[str, str]) -> float | None:
    """The seconds that the endpoint asks for, if it does."""
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        if re.fullmatch(r"[0-9]{1,12}(\.[0-9]+)?", value := headers.get(name, "").strip()):
            return float(value) * unit
    try:
        return max(parsedate_to_datetime(value).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
