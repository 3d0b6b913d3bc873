# Apart from the recorder, which is one OMPT tool of this source. The SDK is another.
furrow_source(libgomp USES furrow_model)
furrow_keep_scalar(libgomp)
