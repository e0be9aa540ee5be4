package io.prestolakehouse.testing.model;

/**
 * Its rows, columns and filters follow from its seed and from the model as it then is. So any part of a history is a
 * history too. A step that makes no sense where it stands, such as a rollback without a version, is passed over.
 *
 * @param number its place in the whole history
 * @param part which of the step's statements this is, if it has several
 */
record Step(int number, Action action, long seed, int part) {
    Step(int number, Action action, long seed) {
        this(number, action, seed, 0);
    }

    /** There is room for the parts 1 to 4. */
    Step part(int place, Action statement) {
        return new Step(number, statement, seed, place);
    }

    long firstSerial() {
        return number * 100L + part * 20L;
    }

    Dice dice(String purpose) {
        Dice dice = new Dice(seed).named(number);
        return (part == 0 ? dice : dice.named(part)).named(purpose);
    }
}
