"""The data in workflow and scenario files, with the checks that both kinds of world share."""
