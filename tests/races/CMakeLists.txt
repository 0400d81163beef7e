# Races that Yoke can see.
