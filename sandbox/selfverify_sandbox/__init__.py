"""Run untrusted Python in a locked-down worker process. See docs/sandbox.md for the layers and the threat model.

Start from `selfverify_sandbox.host.Sandbox`. This file imports nothing, so that a worker starts quickly.
"""
