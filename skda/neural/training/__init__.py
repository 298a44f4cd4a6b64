"""What trains and runs any of the networks."""
