"""Run untrusted Python in a locked-down worker process. docs/reference/sandbox.md has the threat model.

Start from `selfverify_sandbox.host.Sandbox`. This file imports nothing, so that a worker starts quickly.
"""
