"""Folders of photos: plan the jobs, run them on an executor, and sum them up."""
