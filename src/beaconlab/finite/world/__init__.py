"""The data in workflow and scenario files, and checks shared by dialogue and verbatim worlds."""
