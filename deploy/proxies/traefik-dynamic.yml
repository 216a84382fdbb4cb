# handstamp in front of an application, for Traefik's file provider:
#   traefik --entrypoints.web.address=127.0.0.1:8080 \
#     --providers.file.filename=traefik-dynamic.yml
# /login is open, /admin needs an authentication within five minutes, and the rest needs a user.

http:
  routers:
    login:
      rule: Path(`/login`)
      middlewares: [anonymous]
      service: application
    admin:
      rule: PathRegexp(`(?i)^/admin`)
      middlewares: [recent-user]
      service: application
    rest:
      rule: PathPrefix(`/`)
      priority: 1
      middlewares: [user]
      service: application

  middlewares:
    user:
      forwardAuth: &handstamp
        address: http://127.0.0.1:7600/auth
        # Traefik first removes the client's headers that match. Many backends read X_User_Id as
        # X-User-Id, so this matches any separator.
        authResponseHeadersRegex: (?i)^X[^a-z](User[^a-z]|Session[^a-z]Id$)
        # Or a login_page that is a path would be looked for on handstamp's own address.
        preserveLocationHeader: true
        trustForwardHeader: false
        maxResponseBodySize: 65536
    recent-user:
      forwardAuth:
        <<: *handstamp
        address: http://127.0.0.1:7600/auth?max_age=5m
    # Removes the client's own copies where handstamp is not asked.
    anonymous:
      headers:
        customRequestHeaders:
          X-User-Id: ""
          X-User_Id: ""
          X_User-Id: ""
          X_User_Id: ""
          X-Session-Id: ""
          X-Session_Id: ""
          X_Session-Id: ""
          X_Session_Id: ""
          X-User-Name: ""
          X-User_Name: ""
          X_User-Name: ""
          X_User_Name: ""

  services:
    application:
      loadBalancer:
        servers:
          - url: http://127.0.0.1:3000
