"""The HTTP API. A view loads, authorises and calls a service. `urls` lists the routes."""
