"""The pages. They only read: their forms post to the API. Each module lists its own `urlpatterns`."""
