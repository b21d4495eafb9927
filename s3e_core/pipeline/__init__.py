"""From a test set to a stored run. The pipeline yields progress; callers show it.

A scoring job (`scoring`) settles its `plan`, and then has two passes, a quick one and one for the
draws. `agenda` says which segments each scores, `scorer` turns a chunk of them into a part, and
the job stores it. A run's folder appears only with its first part, so a job that fails to start
leaves none.
"""
