"""The OGRE and PHYRE protocol: folds, attempts, scores, and the cache of outcomes."""
