"""Agents that hold the conversation and call their tools themselves, while Beacon watches."""
