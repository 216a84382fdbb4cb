from django.contrib import auth
from django.contrib.auth import views
from django.http import HttpResponse, JsonResponse
from django.urls import path


def me(request):
    return HttpResponse(request.user.get_username())


def data(request):
    if request.POST:
        request.session.update(request.POST.dict())
    return JsonResponse({key: value for key, value in request.session.items() if key[0] != "_"})


async def async_login(request):
    await auth.alogin(request, await auth.aauthenticate(request, **request.POST.dict()))
    return HttpResponse(status=302)


urlpatterns = [
    path("login", views.LoginView.as_view()),
    path("async-login", async_login),
    path("logout", views.LogoutView.as_view(next_page="/me")),
    path("password", views.PasswordChangeView.as_view(success_url="/me")),
    path("me", me),
    path("data", data),
    path("plain", lambda _: HttpResponse()),
]
