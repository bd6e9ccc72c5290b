"""Score automatic methods against a campaign's gold, through the API."""

from django.core.files.uploadedfile import SimpleUploadedFile

from tests.cast import run_jobs


def gold_file(person, campaign):
    response = person.get("corpora/storm/export", table="gold", campaign=campaign.name, format="csv")
    return SimpleUploadedFile("gold.csv", b"".join(response))


def result_of(person, what, **form):
    response = person.client.post(f"/api/v1/corpora/storm/{what}", form)
    assert response.status_code == 202, response.content
    run_jobs()
    return person.get(f"evaluations/{response.json()['id']}").json()["result"]
