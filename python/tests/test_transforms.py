import loadsift as ls
import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

RATE = 1000.0
TIME = np.arange(1024) / RATE
ROWS = np.random.default_rng(0).standard_normal((3, 1024))


def test_packet_energies_are_conserved_and_in_frequency_order():
    assert_allclose(ls.packet_energies(ROWS).sum(axis=1), (ROWS**2).sum(axis=1))
    assert_array_equal(ls.packet_energies(ROWS)[2], ls.packet_energies(ROWS[2]))
    for hertz in (30, 160, 280, 470):
        tone = np.sin(2 * np.pi * hertz * TIME)
        low, high = ls.packets(tone, "db8", 3).bands(RATE)[ls.packet_energies(tone, "db8", 3).argmax()]
        assert low < hertz < high


@pytest.mark.parametrize("mode", ["periodization", "symmetric"])
def test_packets_reconstruct(mode):
    x = ROWS[0, :301]
    packets, parts = ls.packets(x, "sym4", 3, mode), ls.packet_parts(x, "sym4", 3, mode)
    assert_allclose((packets.nodes**2).sum(axis=1), ls.packet_energies(x, "sym4", 3, mode))
    assert_allclose(packets.reconstruct(), x, atol=1e-9)
    assert_allclose(parts.sum(axis=0), x, atol=1e-9)
    assert_allclose(packets.reconstruct(keep=[1, 6]), parts[1] + parts[6], atol=1e-12)
    with pytest.raises(ValueError, match="`keep`"):
        packets.reconstruct(keep=[8])


def test_packets_take_a_batch():
    assert_array_equal(ls.packets(ROWS)[1].nodes, ls.packets(ROWS[1]).nodes)
    assert_array_equal(ls.packet_parts(ROWS, level=2)[1], ls.packet_parts(ROWS[1], level=2))


@pytest.mark.parametrize("settings", [{"wavelet": "db99"}, {"level": -1}, {"level": 99}, {"mode": "zero"}])
def test_bad_packet_settings_are_named(settings):
    with pytest.raises(ValueError, match=next(iter(settings))):
        ls.packet_energies(ROWS[0], **settings)


def test_hilbert_finds_a_modulation():
    beat, carrier = 8 * RATE / 1024, 200 * RATE / 1024
    envelope = 2 + 0.5 * np.cos(2 * np.pi * beat * TIME)
    x = envelope * np.sin(2 * np.pi * carrier * TIME)
    amplitude, frequency = ls.hilbert([x, 3 * x], RATE)
    assert_allclose(amplitude, [envelope, 3 * envelope])
    assert_allclose(frequency, carrier)
    frequencies, amplitudes = ls.envelope_spectrum(x, RATE)
    assert (frequencies[amplitudes.argmax()], amplitudes.max()) == pytest.approx((beat, 0.5))
    with pytest.raises(ValueError, match="`sample_rate`"):
        ls.hilbert(x, 0)


def test_a_mask_chooses_packets():
    tree = ls.packets(np.random.default_rng(0).normal(size=256), "db3", 3)
    np.testing.assert_array_equal(tree.reconstruct(tree.bands(1000)[:, 0] >= 250), tree.reconstruct([4, 5, 6, 7]))
    with pytest.raises(ValueError, match="mask of 2"):
        tree.reconstruct([True, False])


def test_signals_in_columns_are_refused():
    with pytest.raises(ValueError, match="transpose it"):
        ls.emd(np.ones((1000, 3)))
