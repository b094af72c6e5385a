"""The groups of operators that Tenon does not set out to have."""

_GROUPS = {
    "Tenon has no complex numbers": "cdouble cfloat chalf complex imag polar view_as_complex "
    "view_as_real",
    "Tenon has no Fourier transforms": "fft.* stft istft",
    "Tenon has no sparse tensors": "sparse.* to_sparse",
    "Tenon has no matrix factorisations, nor what is built on them": "cholesky* geqrf logdet lu "
    "lu_* ormqr *_lowrank pinverse qr svd triangular_solve linalg.cholesky* linalg.cond linalg.det "
    "linalg.eig* linalg.householder_product linalg.inv* linalg.ldl_* linalg.lstsq linalg.lu* "
    "linalg.matrix_rank linalg.pinv linalg.qr linalg.slogdet linalg.solve* linalg.svd* "
    "linalg.tensor*",
    "Internal to PyTorch": "_[a-z]* torch.* jiterator_* *_backward",
}

REASONS = {pattern: why for why, patterns in _GROUPS.items() for pattern in patterns.split()}
