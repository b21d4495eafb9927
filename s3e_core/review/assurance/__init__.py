"""How good the unread segments are: the audit, and the approval that rests on it."""
