"""The Django project and its one app. Use the commands or the HTTP API; nothing here is public."""
