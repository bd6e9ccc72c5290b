"""The HTTP API. Each module loads, authorises, calls a service and lists its own `urlpatterns`."""
