"""A model beside a plain one and a judge, for each kind of task."""
