import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.lucene.analysis.core.KeywordAnalyzer;
import org.apache.lucene.analysis.standard.StandardAnalyzer;
import org.apache.lucene.analysis.synonym.SolrSynonymParser;
import org.apache.lucene.util.CharsRef;

/** Writes each pair that Lucene, the library behind Solr and Elasticsearch, reads from a synonym file. */
public class Synonyms {
  public static void main(String[] arguments) throws Exception {
    Path file = Path.of(arguments[0]);
    new SolrSynonymParser(true, true, new StandardAnalyzer()).parse(Files.newBufferedReader(file));
    StringBuilder pairs = new StringBuilder();
    new SolrSynonymParser(true, true, new KeywordAnalyzer()) {
      @Override
      public void add(CharsRef input, CharsRef output, boolean keep) {
        pairs.append(input + "\t" + output + "\n");
      }
    }.parse(Files.newBufferedReader(file));
    Files.writeString(Path.of(arguments[1]), pairs);
  }
}
