"""Primes for plans that are written by hand."""


def is_prime(number: int) -> bool:
    """Miller-Rabin, with bases that settle every odd number below 2^64."""
    twos = ((number - 1) & (1 - number)).bit_length() - 1
    for base in (2, 3, 5, 7, 11, 13, 17, 19, 23, 29, 31, 37):
        powers = [pow(base, (number - 1) >> k, number) for k in range(1, twos + 1)]
        if powers[-1] != 1 and number - 1 not in powers:
            return False
    return True


def find_primes(count: int, bits: float, log_n: int) -> list[int]:
    """The largest below 2^bits that are 1 modulo 2N."""
    step = 2 << log_n
    primes: list[int] = []
    candidate = int(2**bits) // step * step + 1
    while len(primes) < count:
        candidate -= step
        if is_prime(candidate):
            primes.append(candidate)
    return primes
