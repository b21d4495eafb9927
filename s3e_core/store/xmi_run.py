from s3e_core.store.folder import RunFolder


class XmiRun(RunFolder):
    pass
