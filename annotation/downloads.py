"""A streamed file as a response, for the API and the pages alike."""

import re
from collections.abc import Iterator

from django.http import StreamingHttpResponse
from django.utils.http import content_disposition_header


def download(chunks: Iterator[bytes], file_name: str, content_type: str) -> StreamingHttpResponse:
    response = StreamingHttpResponse(chunks, content_type=content_type)
    plain = re.sub(r"[^\w.-]+", "-", file_name)  # corpora and campaigns are named freely
    response["Content-Disposition"] = content_disposition_header(True, plain) or "attachment"
    return response
