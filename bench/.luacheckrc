std = "luajit"
max_line_length = 100
globals = { "wrk", "setup", "init", "request", "response", "done" }
