run:
	ttpgen generate --set vcs=1 -o build/core
	python3 test_core.py
