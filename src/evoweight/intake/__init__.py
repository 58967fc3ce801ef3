"""Taking in a user's data: counts made elsewhere, and the check that comes before any heavy job."""
