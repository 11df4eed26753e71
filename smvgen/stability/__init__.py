"""Does each cluster come back when the algorithm is run on other samples?"""
