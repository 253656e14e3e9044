# The judge's benchmark times verl's stock code reward, which needs none of verl's dependencies but numpy.
bench-judge: build/verl/.installed

build/verl/.installed: | $(BIN)/python
	$(BIN)/python -m pip install --quiet --no-deps --upgrade --target $(@D) verl==0.9.1
	touch $@
