"""Join the API's routes and the pages', and name the error handlers."""

from django.urls import include, path

from annotation import error_responses
from annotation.api import urls as api
from annotation.pages import urls as pages

urlpatterns = [path("api/v1/", include((api.urlpatterns, "api"))), *pages.urlpatterns]

handler400 = error_responses.bad_request
handler404 = error_responses.not_found
handler500 = error_responses.server_error
