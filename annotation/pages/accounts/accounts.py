"""Log in and out, follow an invitation, and manage one's own account."""

from django.conf import settings
from django.contrib import auth
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.http import url_has_allowed_host_and_scheme
from django.views.decorators.http import require_POST

from annotation.errors import Refused
from annotation.models import User
from annotation.pages.base import user_of
from annotation.services.accounts import invitations, logins


def own_page_or_home(target: str) -> str:
    is_ours = target.startswith("/") and url_has_allowed_host_and_scheme(target, allowed_hosts=None)
    return target if is_ours else "home"


def _provider_name() -> str:
    return settings.OIDC.name if settings.OIDC else ""


@login_not_required
def login(request: HttpRequest) -> HttpResponse:
    username, problem = request.POST.get("username", ""), None
    if request.method == "POST":
        try:
            address = request.META.get("REMOTE_ADDR", "")
            user = logins.check(username=username, password=request.POST.get("password", ""), address=address)
        except Refused as refusal:
            problem = refusal
        else:
            auth.login(request, user)
            return redirect(own_page_or_home(request.GET.get("next", "")))
    context = {
        "username": username,
        "problem": problem,
        "provider": _provider_name(),
        "is_new": not User.objects.filter(is_server_admin=True).exists(),
    }
    return render(request, "accounts/login.html", context, status=problem.status if problem else 200)


@login_not_required
@require_POST
def logout(request: HttpRequest) -> HttpResponse:
    auth.logout(request)
    return redirect("login")


@login_not_required
def join(request: HttpRequest, secret: str) -> HttpResponse:
    invitation = invitations.find(secret)
    has_account = request.user.is_authenticated and not user_of(request).is_crowd
    joining = user_of(request) if has_account and invitation.corpus else None
    username, problem = request.POST.get("username", ""), None
    if request.method == "POST":
        try:
            password = request.POST.get("password", "")
            user = invitations.accept(
                invitation=invitation, user=joining, username=username, password=password
            )
        except Refused as refusal:
            problem = refusal
        else:
            auth.login(request, user)
            return redirect("home")
    context = {"invitation": invitation, "joining": joining, "username": username, "problem": problem}
    context |= {"provider": _provider_name(), "secret": secret}
    return render(request, "accounts/join.html", context, status=problem.status if problem else 200)


def account(request: HttpRequest) -> HttpResponse:
    context = {"tokens": user_of(request).tokens.order_by("pk"), "provider": _provider_name()}
    return render(request, "accounts/account.html", context)
