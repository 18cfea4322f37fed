"""Image processing: arrays in, arrays out.

From the papers, or from the sources that they cite:

    background       Stauffer and Grimson's mixture of Gaussians at every pixel
    change_history   Pixel Change History
    blobs            Xiang and Gong's Eq. 1
    smoothing        Andrade, Blunsden and Fisher's 5×5×5 filter
    optical_flow     Black and Anandan's robust flow
    block_median     Andrade, Blunsden and Fisher's 8×8 median

Not from the papers:

    additions        steps added to the background model and to the flow
    camera           exposure compensation and stabilisation
    motion           frame differencing
    pictures         conversion to grey levels
    filters          convolution, medians, morphology and interpolation
"""
