package hmtop.sorter;

import java.nio.ByteBuffer;
import org.apache.hadoop.io.WritableComparator;
import org.apache.hadoop.io.WritableUtils;

/** The keys whose order is known. A string sorts as its bytes, and a number as those of its rank. */
enum KeyType {
  TEXT("io.Text"),
  BYTES("io.BytesWritable"),
  HIVE("hive.ql.io.HiveKey"),
  BYTE("io.ByteWritable"),
  SHORT("io.ShortWritable"),
  INT("io.IntWritable"),
  LONG("io.LongWritable"),
  FLOAT("io.FloatWritable"),
  DOUBLE("io.DoubleWritable"),
  VINT("io.VIntWritable"),
  VLONG("io.VLongWritable");

  private final String keyClass;

  KeyType(String name) {
    keyClass = "org.apache.hadoop." + name;
  }

  /** Null unless the comparator is the very one that Hadoop has for the class: a subclass may differ. */
  static KeyType of(Class<?> keyClass, Object comparator) {
    for (KeyType type : values()) {
      boolean generic = type == VINT || type == VLONG;
      String own = generic ? WritableComparator.class.getName() : type.keyClass + "$Comparator";
      if (keyClass.getName().equals(type.keyClass)
          && comparator.getClass().getName().equals(own)
          && ((WritableComparator) comparator).getKeyClass() == keyClass) {
        return type;
      }
    }
    return null;
  }

  boolean isString() {
    return this == TEXT || this == BYTES || this == HIVE;
  }

  /** Where the bytes of a string begin, after its length. */
  int skipLength(byte[] data, int start) {
    return start + (this == TEXT ? WritableUtils.decodeVIntSize(data[start]) : 4);
  }

  /** How many leading bytes of a number's rank may differ from zero. */
  int rankSize() {
    return this == LONG || this == DOUBLE || this == VLONG ? 8 : 4;
  }

  /** Unsigned. As in Double.compare, -0.0 is below 0.0, and all NaNs are one value above infinity. */
  long rank(ByteBuffer data, int start) {
    long signed;
    if (this == LONG) {
      signed = data.getLong(start);
    } else if (this == INT) {
      signed = (long) data.getInt(start) << 32;
    } else if (this == DOUBLE) {
      signed = Double.doubleToLongBits(data.getDouble(start));
      signed ^= signed >> 63 >>> 1;
    } else if (this == FLOAT) {
      int bits = Float.floatToIntBits(data.getFloat(start));
      signed = (long) (bits ^ bits >> 31 >>> 1) << 32;
    } else if (this == VINT || this == VLONG) {
      signed = variable(data, start) << (this == VINT ? 32 : 0);
    } else {
      signed = (long) (this == SHORT ? data.getShort(start) : data.get(start)) << 32;
    }
    return signed ^ Long.MIN_VALUE;
  }

  private static long variable(ByteBuffer data, int start) {
    byte first = data.get(start);
    int size = WritableUtils.decodeVIntSize(first);
    long value = 0;
    for (int i = 1; i < size; i++) {
      value = value << 8 | data.get(start + i) & 0xff;
    }
    return size == 1 ? first : WritableUtils.isNegativeVInt(first) ? ~value : value;
  }
}
