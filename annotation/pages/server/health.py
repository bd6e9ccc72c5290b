"""Health checks, which need no login."""

from django.contrib.auth.decorators import login_not_required
from django.db import DatabaseError, InterfaceError, connection
from django.http import HttpRequest, HttpResponse, JsonResponse

from annotation.services.jobs import workers


@login_not_required
def healthz(request: HttpRequest, needs_worker: bool = False) -> HttpResponse:
    """Report on the database and the workers. Only `needs_worker` makes a missing worker a failure."""
    try:
        alive = workers.alive()
    except (DatabaseError, InterfaceError):
        connection.close()
        return JsonResponse({"status": "down", "database": "unreachable", "workers": None}, status=503)
    body = {"status": "ok" if alive else "degraded", "database": "ok", "workers": alive}
    return JsonResponse(body, status=503 if needs_worker and not alive else 200)
