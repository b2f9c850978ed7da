"""Hashes an agent function's code, files and settings, so that no run mixes two versions of it.

A changed module, or a changed file that the source names, refuses a resume. `--same-model` allows
one despite another server address, package version or held value, or a change to a file that the
agent was only seen to open.

This cannot see other environment variables, what another process reads, values that a program
assigns to another module, the settings inside an SDK's client, or anything behind a network. It
misses a file that the agent only checked for, or read before Beacon first imported or called it,
unless the source names that file within `MAX_CALL_DEPTH` calls of the read. On a cluster, opened
files are not watched. Parsing an agent with hundreds of its own modules takes tens of seconds.
"""
